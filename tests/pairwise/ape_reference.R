# Writes ape_reference.fa and its distances, ape_reference.tsv. Run in this folder with Rscript.
library(ape)
set.seed(1)
bases <- c("a", "c", "g", "t")
root <- sample(bases, 240, replace = TRUE, prob = c(0.35, 0.2, 0.1, 0.35))
relative <- function(changes) {
  letters <- root
  letters[sample(240, changes)] <- sample(bases, changes, replace = TRUE)
  letters[sample(240, 8)] <- c("n", "r", "y", "-", "-", "-", "-", "?")
  letters
}
lines <- t(sapply(c(0, 2, 5, 10, 20, 40, 60, 80), relative))
lines <- rbind(lines, lines[8, ])  # a copy, which counts in the base frequencies
rownames(lines) <- paste0("s", 1:9)
writeLines(paste0(">", rownames(lines), "\n", apply(lines, 1, paste, collapse = "")), "ape_reference.fa")
values <- sapply(c("raw", "K80", "TN93"), function(model) {
  sprintf("%.17g", dist.dna(as.DNAbin(lines), model, pairwise.deletion = TRUE))
})
write.table(values, "ape_reference.tsv", sep = "\t", quote = FALSE, row.names = FALSE)

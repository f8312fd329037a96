# Remakes the reference values:  Rscript diana_reference.R > diana_reference.tsv
# Points are listed in the order of DIANA's banner, each with the height at which it joins the next.
set.seed(1)
sets <- list(
  uniform = matrix(runif(120), ncol = 3),
  blobs = matrix(rnorm(120) + 6 * sample(0:3, 120, replace = TRUE), ncol = 3),
  lopsided = matrix(runif(120, 1, 1.2), ncol = 3) * 3^(1:40)
)
cat("set\tx\ty\tz\theight\n")
for (name in names(sets)) {
  points <- signif(sets[[name]], 6)
  tree <- cluster::diana(dist(points))
  lines <- data.frame(name, points[tree$order, ], c(tree$height, NA))
  write.table(lines, sep = "\t", quote = FALSE, row.names = FALSE, col.names = FALSE)
}

# Near-identical genomes. Count SNPs, not Ns, indels and ragged ends.
# Min gives the customary chains of close cases; mean shows the tight groups within them.
distance: snp
end_gaps: 400  # only with distance: edit
linkages: [min, mean]
cuts: [2]
one_page: true

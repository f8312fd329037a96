# Species groups from barcodes such as COI: whole and partial records, on either strand.
# Mean linkage, because with min a few partial records chain whole species together.
min_length: 200
distance: snp
end_gaps: free  # only with distance: edit
linkages: [mean]
cuts: [98%]

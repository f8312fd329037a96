# Species groups from barcodes such as COI: whole and partial records, on either strand.
min_length: 200
strand: both
ambiguous: iupac
end_gaps: free
linkages: [min]
cuts: [98%]

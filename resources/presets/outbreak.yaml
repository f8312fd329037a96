# Near-identical genomes. Count mutations, not Ns and ragged ends.
# Min gives the customary chains of close cases; mean shows the tight groups within them.
ambiguous: iupac
end_gaps: 400
linkages: [min, mean]
cuts: [2]

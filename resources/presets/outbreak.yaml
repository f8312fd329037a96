# Near-identical genomes. Count mutations, not Ns and ragged ends.
ambiguous: iupac
end_gaps: 400
linkages: [min]
cuts: [2]

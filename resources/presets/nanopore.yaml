# A cluster and a consensus per amplicon, from reads with up to 10% errors on either strand.
# Two such reads of one gene are up to 19% apart. With free ends, fragments join their gene.
distance: edit
end_gaps: free
linkages: [mean]
cuts: [80%]
exports: [consensus, otu]
one_page: true

# OTUs from amplicon reads. Without the filter, nearly every OTU is a read error.
max_ee: 1
linkages: [mean]
cuts: [97%]
exports: [otu, biom]
one_page: true

# Settings for `make run` and `snakemake`. Change them and run again: only what a change affects
# is redone. `--config key=value` and `--configfile` override this file.
# An empty key is not set. Commented out, at their defaults, are the keys that presets choose and
# those that ask for the edit distance.

# A file, a list of files or a folder. Each file is a sample. Unless set, the example.
input:

# Settings for a common job: otu, barcode, outbreak, umi or nanopore. Other keys override them.
preset:

# What the input holds: sequences, points (coordinates) or matrix (ready distances).
kind: sequences

# The folder for the results.
outdir: results

# The folder for computed distances. Projects may share one.
cache: .dendroseq-cache

# A table of copies by id (or sequence) and sample, as from QIIME or mothur.
counts:

# The column of ids in an input or metadata table: its name, or its number.
id_column:

# The column of sequences, likewise.
sequence_column:

# The column of copies, likewise; several are samples, and 0 says that there is none.
count_column: []

# Name samples by the prefix of each id (gut.1, gut_0), or by the folder of each file.
sample_by:

# suffix: each id ends in its number of copies (u1_9000, 1-9000).
size_by:

# The offset of FASTQ scores: 64 for old Illumina.
phred: '33'

# What a ready matrix holds, if that is in doubt: distances, or identities (of 1 or 100).
matrix_values:

# Keep only records with this text in their header or row, or with field=value for a column, a
# header field or the number of a bar-separated field.
select:

# Leave out shorter sequences.
min_length:

# Leave out longer sequences.
max_length:

# Leave out sequences with fewer copies, counted over all samples.
min_size:

# Leave out FASTQ reads with more expected errors.
max_ee:

# edit; or over the sites that both records call: snp, k2p or tn93. auto is edit, but snp for
# alignments, near-identical genomes with Ns or ragged ends, and partial barcodes.
# distance: auto

# For site distances: the sequence to align to, as a record's id or a file. Unless set, a long and
# typical record.
reference:

# The called sites that a pair must share for its site distance to be known. Unless set, a third
# of a whole record's, and at most 100 except in genomes.
min_overlap:

# For edit: the cost of a substitution, 1 to 8.
# mismatch: 1

# For edit: the cost of an inserted or deleted letter, 1 to 8.
# gap: 1

# Divide an edit distance by the largest that its two lengths allow, and SNPs by the sites
# compared. Unless set, true if a cut is in %, and for partial barcodes.
normalize:

# orient: turn records that are reverse complements of their relatives; plus: turn none; both: try
# both strands for every pair.
# strand: orient

# iupac: two codes match when they share a base; or literal. Unless set, iupac for nucleotides.
ambiguous:

# A record with more unknown letters, its ends aside, builds no tree and is placed afterwards.
max_ambiguous: 5%

# For edit: count; free: the longer sequence's overhangs cost nothing; or a number: that many
# overhanging letters at each end cost nothing.
# end_gaps: count

# For points: a metric of scipy.spatial.distance.pdist.
metric: euclidean

# The trees to build: min (single), max (complete), mean (average), divisive. Or directional,
# which has none: abundant sequences absorb their errors.
# linkages: [min, max, mean]

# Where to cut: 12 (distance), 97% (identity), k=5 (count), auto (best separated).
# cuts: [auto]

# false: only the clusters at the cuts, with no full matrix and no tree.
tree: true

# Further files: tsv, phylip, pickle, alignment, edges, similarity, uc, clstr, otu, biom,
# consensus, members.
# exports: []

# Label clusters by their names in FASTA files, OTU tables and clusters.nwk.
relabel: false

# Files of sequences to identify. They change no tree, cluster or count.
query: []

# The outdir of an earlier run, whose cluster names carry over.
previous:

# A table about the records, keyed by id.
metadata:

# The records' groups, to colour and to check: a metadata column, a key=value field of the
# headers, the number of a bar-separated field (Host=3 gives it a title), species, or a rank. May
# be a list.
color_by:

# Name the leaves by such a column or field.
label_by:

# Fit each dendrogram on a page: beyond 80 leaves, a line per cluster.
# one_page: false

# Any of png, svg, pdf.
figure_formats: [png]

# rapidfuzz, simd, or auto: the faster for each piece of work. All give the same distances.
engine: auto

# How many jobs of about equal work compute the distances.
chunks: auto

# Threshold clustering: join all points within 4 of each other, and take the connected groups.
# From the top of a clone:  snakemake --cores all --configfile resources/points/config.yaml
input: resources/points/eight_points.csv
kind: points
linkages: [min]
cuts: [4]
exports: [similarity, edges]

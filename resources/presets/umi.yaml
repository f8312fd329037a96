# Molecules from UMIs or other random barcodes: an abundant one absorbs its read errors.
distance: edit
strand: plus
linkages: [directional]
cuts: [1]

# Molecules from UMIs or other random barcodes: an abundant one absorbs its read errors.
distance: edit
strand: plus
ambiguous: literal  # an N is a read error like any other
linkages: [directional]
cuts: [1]

from dendroseq.cli import main

main()

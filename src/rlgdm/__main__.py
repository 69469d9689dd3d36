from rlgdm.cli import main

main()

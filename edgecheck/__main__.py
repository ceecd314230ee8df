from edgecheck.cli import main

main(prog_name="edgecheck")

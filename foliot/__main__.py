from foliot.cli import main

main(prog_name="foliot")

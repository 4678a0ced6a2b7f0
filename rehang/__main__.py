from rehang.cli.main import main

main()

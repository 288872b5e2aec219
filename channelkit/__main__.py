from channelkit.cli import main

main()

module perunbench

go 1.23

require perun.network/go-perun v0.15.0

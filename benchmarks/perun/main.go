// Prints go-perun's signed channel updates per second: two clients, one process, in memory.
package main

import (
	"context"
	"fmt"
	"math/big"
	"math/rand"
	"time"

	_ "perun.network/go-perun/backend/sim"
	"perun.network/go-perun/channel"
	channeltest "perun.network/go-perun/channel/test"
	"perun.network/go-perun/client"
	clienttest "perun.network/go-perun/client/test"
	"perun.network/go-perun/log"
	"perun.network/go-perun/wallet"
	wallettest "perun.network/go-perun/wallet/test"
	"perun.network/go-perun/watcher/local"
	"perun.network/go-perun/wire"
	wiretest "perun.network/go-perun/wire/test"
)

const (
	backend = channel.TestBackendID
	warmUp  = 500
	updates = 5000
)

type player struct {
	client  *client.Client
	account map[wallet.BackendID]wallet.Address
	route   map[wallet.BackendID]wire.Address
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newPlayer(random *rand.Rand, bus wire.Bus, ledger *clienttest.MockBackend) player {
	keys := wallettest.NewWallet(backend)
	account := keys.NewRandomAccount(random).Address()
	route := wire.AddressMapfromAccountMap(wiretest.NewRandomAccountMap(random, backend))
	watcher, err := local.NewWatcher(ledger)
	check(err)
	wallets := map[wallet.BackendID]wallet.Wallet{backend: keys}
	created, err := client.New(
		route, bus, ledger.NewFunder(account), ledger.NewAdjudicator(account), wallets, watcher)
	check(err)
	return player{created, map[wallet.BackendID]wallet.Address{backend: account}, route}
}

// acceptEverything signs whatever is proposed, and reports when the channel is open.
func acceptEverything(ctx context.Context, guest player, opened chan<- struct{}) {
	onProposal := func(proposal client.ChannelProposal, responder *client.ProposalResponder) {
		reply := proposal.(*client.LedgerChannelProposalMsg).Accept(guest.account, client.WithRandomNonce())
		_, err := responder.Accept(ctx, reply)
		check(err)
		close(opened)
	}
	onUpdate := func(_ *channel.State, _ client.ChannelUpdate, responder *client.UpdateResponder) {
		check(responder.Accept(ctx))
	}
	guest.client.Handle(client.ProposalHandlerFunc(onProposal), client.UpdateHandlerFunc(onUpdate))
}

func main() {
	log.Set(nil)
	ctx, random, bus := context.Background(), rand.New(rand.NewSource(1)), wire.NewLocalBus()
	ledger := clienttest.NewMockBackend(random, "1")
	host, guest := newPlayer(random, bus, ledger), newPlayer(random, bus, ledger)
	opened := make(chan struct{})
	go acceptEverything(ctx, guest, opened)

	asset := channeltest.NewRandomAsset(random, backend)
	deposits := channel.NewAllocation(2, []wallet.BackendID{backend}, asset)
	deposits.SetAssetBalances(asset, []*big.Int{big.NewInt(1e6), big.NewInt(1e6)})
	routes := []map[wallet.BackendID]wire.Address{host.route, guest.route}
	proposal, err := client.NewLedgerChannelProposal(60, host.account, deposits, routes)
	check(err)
	open, err := host.client.ProposeChannel(ctx, proposal)
	check(err)
	<-opened

	pay := func(count int) {
		for range count {
			check(open.Update(ctx, func(state *channel.State) {
				state.TransferBalance(0, 1, asset, big.NewInt(1))
			}))
		}
	}
	pay(warmUp)
	start := time.Now()
	pay(updates)
	fmt.Printf("%.0f\n", updates/time.Since(start).Seconds())
}

package agent

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"porthole/app/config"
	"porthole/app/embedded"
)

// reach says where the embedded relay can be found.
type reach struct {
	embedded chosenRelay      // on loopback
	network  embedded.Network // zero while that is closed
}

// openLoopback takes any free port if the usual one is in use, unless a flag asked for that very port.
func (a *Agent) openLoopback(local *embedded.Relay) error {
	const anyPort = "127.0.0.1:0"
	address, demanded := a.Settings.Listen, false
	if a.Serve != nil && (a.Serve.Listen != "" || a.Serve.Relay != nil) {
		demanded = true
		address = choose(a.Serve.Relay == nil && a.Serve.Listen.Loopback(), a.Serve.Listen, anyPort)
	}
	target, err := local.OpenLoopback(address)
	if err != nil && !demanded {
		a.change(func() { a.setProblem(problemPort, err) })
		target, err = local.OpenLoopback(anyPort)
	}
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	a.change(func() { a.reach.embedded = chooseRelay(target) })
	if demanded && a.Serve.Relay == nil && !a.Serve.Listen.Loopback() {
		return a.setNetwork(local, true)
	}
	return nil
}

// wantsNetwork is false while there is a relay, since the agent is then registered only there.
func (a *Agent) wantsNetwork() bool { return a.switches.Network && a.switches.Relay.address == "" }

// networkCheck is how soon links follow the computer to another network, or a port that was in use is tried again.
const networkCheck = 15 * time.Second

// keepNetwork opens and closes the embedded relay's HTTPS port as the switch says.
func (a *Agent) keepNetwork(ctx context.Context, local *embedded.Relay) {
	for ctx.Err() == nil {
		var open bool
		a.look(func() { open = a.wantsNetwork() })
		err := a.setNetwork(local, open)
		a.change(func() { a.setProblem(problemNetwork, err) })
		flipped := func() bool { return a.wantsNetwork() != open }
		if open {
			a.awaitAtMost(ctx, networkCheck, flipped)
		} else {
			a.await(ctx, flipped)
		}
	}
}

func (a *Agent) setNetwork(local *embedded.Relay, open bool) (err error) {
	var network embedded.Network
	if open {
		network, err = local.OpenNetwork(a.networkAddress())
	} else {
		local.CloseNetwork()
	}
	a.change(func() { a.reach.network = network })
	return err
}

func (a *Agent) networkAddress() config.Address {
	if a.Serve != nil && a.Serve.Listen != "" && !a.Serve.Listen.Loopback() {
		return a.Serve.Listen
	}
	return a.Settings.NetworkListen
}

// base returns how far links reach, and the URL that they start with. That is nil until it is known.
func (a *Agent) base() (Reach, *url.URL) {
	switch {
	case a.switches.Relay.address != "":
		return ReachRelay, a.switches.Relay.target().URL
	case a.wantsNetwork() && a.problems[problemNetwork] == "":
		return ReachNetwork, a.reach.network.URL
	case a.reach.embedded.address == "":
		return ReachComputer, nil
	}
	return ReachComputer, a.reach.embedded.target().URL
}

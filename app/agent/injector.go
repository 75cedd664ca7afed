package agent

import (
	"context"
	"errors"

	"porthole/app/input"
)

// keepInjector has an injector exist exactly while the owner allows control.
func (a *Agent) keepInjector(ctx context.Context) {
	// A stop disarms the gate directly, so it counts as a change even if it is already over.
	type wish struct {
		armed bool
		stops int
	}
	var done, next wish
	for a.await(ctx, func() bool { next = wish{a.open() && a.switches.Control, a.stops}; return next != done }) {
		done = next
		if !done.armed {
			a.gate.Disarm()
		} else if err := a.gate.Arm(); err != nil {
			a.Log.Debug("the gate will try again", "error", err) // followGate shows the fault.
		}
	}
}

// followGate copies the gate's state into the snapshot and the permissions.
func (a *Agent) followGate(ctx context.Context) {
	for ctx.Err() == nil {
		changed := a.gate.Changed()
		state := a.gate.State()
		a.change(func() {
			a.injects = state.Mode != input.Off && state.Mode != input.Unavailable
			a.setProblem(problemInput, choose(state.Mode == input.Unavailable, errors.New(state.Fault), nil))
		})
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

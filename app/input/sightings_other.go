//go:build windows || darwin

package input

import (
	"context"
	"sync"
)

// sightings takes what a system's hook sees. Everybody's input waits for a hook, so the observer is called elsewhere.
type sightings struct{ input, hotkey chan struct{} }

// seen is the process's one: a hook is a callback with no room for a context, and callbacks cannot be freed.
var seen = sightings{make(chan struct{}, 1), make(chan struct{}, 1)}

// report passes sightings on for as long as hook runs.
func (s sightings) report(ctx context.Context, o observer, hook func() error) error {
	ctx, stop := context.WithCancel(ctx)
	var reporter sync.WaitGroup
	defer reporter.Wait()
	defer stop()
	reporter.Go(func() {
		for {
			select {
			case <-s.input:
				o.localInput()
			case <-s.hotkey:
				o.stopHotkey()
			case <-ctx.Done():
				return
			}
		}
	})
	return hook()
}

// Package wake holds the two ways in which one of Porthole's goroutines is told to go on: a signal, and the clock.
package wake

import (
	"context"
	"time"
)

// Up signals whoever waits on c, and never blocks. If c has room for one, no signal is lost, and those that pile up count as one.
func Up(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// After waits for d, and reports whether that passed before ctx ended.
func After(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return ctx.Err() == nil
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

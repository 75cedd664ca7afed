// Package capture reads the desktop: its pixels as they change, its monitors and its pointer.
package capture

import (
	"image"

	"porthole/pipeline/frame"
)

// Source is an open desktop. It is opened, used and closed on one goroutine, which is locked to its thread.
// After any error it is closed and a new one opened.
type Source interface {
	// Changed is signalled when Grab may have something new or an error to report, and once at the start.
	Changed() <-chan struct{}
	// Grab returns what may have changed since the last call. The first call, and the first after a change of layout, returns everything.
	Grab() (Update, error)
	// CursorChanged is signalled when the pointer takes another shape, and once at the start.
	CursorChanged() <-chan struct{}
	// Cursor returns the pointer's shape, or nil if that cannot be known.
	Cursor() (*Cursor, error)
	// Pointer returns where the pointer is on the desktop.
	Pointer() (image.Point, error)
	Close()
}

// Update is valid until the next Grab.
type Update struct {
	// Desktop bounds all monitors. Its corner need not be the origin.
	Desktop  image.Rectangle
	Monitors []Monitor
	Parts    []frame.Image
}

// Monitor is one screen's share of the desktop.
type Monitor struct {
	Name    string
	Area    image.Rectangle
	Primary bool
}

// Cursor is a shape of the pointer.
type Cursor struct {
	Image *image.NRGBA
	Hot   image.Point
}

// signal is a wake-up that is never lost and never blocks.
type signal chan struct{}

// raised returns a signal that is already set.
func raised() signal {
	s := make(signal, 1)
	s.raise()
	return s
}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

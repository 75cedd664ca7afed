// Package clipboard shares the desktop's clipboard with viewers: text and PNG pictures, both ways.
//
// A [Backend] is one system's clipboard, and knows nothing of viewers. [Shared] decides what crosses.
package clipboard

import (
	"context"
	"errors"
)

// MaxSize is the most bytes that cross in one copy or paste.
const MaxSize = 16 << 20

// Format is the type of a Content.
type Format byte

// The formats. Text is UTF-8 whose lines end in "\n" alone, on every system.
const (
	None Format = iota
	Text
	PNG
)

// Content is what a clipboard holds. Its Data is never changed.
type Content struct {
	Format Format
	Data   []byte
	// Selected asks Write to make it the primary selection too, where there is one: that is what terminals paste on Shift+Insert.
	Selected bool
}

// ErrTooLarge is the error for content past MaxSize.
var ErrTooLarge = errors.New("the clipboard holds more than 16 MiB")

// Backend is a system's clipboard. Each system has an Open that returns one. One goroutine at a time calls it.
type Backend interface {
	// Changed is signalled after a copy, and closed when the desktop has gone. Shared ignores content
	// that it has seen, so a signal for the Backend's own Write does no harm.
	Changed() <-chan struct{}
	// Read prefers text to a picture. It gives None for any other content, and for content that a
	// password manager has marked as secret. It stops at MaxSize, with ErrTooLarge.
	Read(ctx context.Context) (Content, error)
	// Write returns once a paste on the desktop would get the content.
	Write(Content) error
	Close()
}

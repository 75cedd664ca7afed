//go:build windows || darwin

package capture

import (
	"image"

	"github.com/kbinani/screenshot"
)

// screenshots is the part of a camera that Windows and macOS have in common.
type screenshots struct{}

func (screenshots) shoot(area image.Rectangle) (*image.RGBA, error) {
	return screenshot.CaptureRect(area)
}

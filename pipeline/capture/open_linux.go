package capture

import (
	"errors"
	"os"
)

// Open opens the desktop of this login session.
func Open() (Source, error) {
	if os.Getenv("WAYLAND_DISPLAY") != "" {
		return nil, errors.New("this is a Wayland session, which cannot be captured")
	}
	return OpenX11(os.Getenv("DISPLAY"))
}

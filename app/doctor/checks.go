package doctor

import (
	"context"
	"errors"
	"runtime"
	"time"

	"porthole/app/clipboard"
	"porthole/app/relay"
	"porthole/app/sound"
	"porthole/pipeline/capture"
)

// takePicture captures the screen once. The sentence for failure says how to mend that on this system.
func takePicture(method, failure string) Finding {
	runtime.LockOSThread() // as a Source requires
	defer runtime.UnlockOSThread()
	source, err := capture.Open()
	if err != nil {
		return fault(Broken, failure, err)
	}
	defer source.Close()
	update, err := source.Grab()
	if err != nil {
		return fault(Broken, failure, err)
	}
	return works("doctor.capture.works", "width", update.Screen.Rect.Dx(), "height", update.Screen.Rect.Dy(), "method", method)
}

func checkClipboard(context.Context) Finding {
	backend, err := clipboard.Open()
	if err != nil {
		return fault(Limited, "doctor.clipboard.none", err)
	}
	backend.Close()
	return works("doctor.clipboard.works")
}

// checkSound records for a moment and keeps nothing. A recorder that has not begun by then gets a longer one.
func checkSound(ctx context.Context) Finding {
	var err error
	for _, moment := range []time.Duration{patience / 16, patience * 3 / 4} {
		recording, cancel := context.WithTimeout(ctx, moment)
		err = sound.Record(recording, func([]int16) {})
		if cancel(); err == nil {
			return works("doctor.sound.works")
		}
	}
	return fault(Limited, "doctor.sound."+runtime.GOOS, err)
}

func (p Parts) checkTray(ctx context.Context) Finding {
	if !p.Tray(ctx) {
		return fault(Limited, "doctor.tray.none", nil)
	}
	return works("doctor.tray.works")
}

func (p Parts) checkRelay(ctx context.Context) Finding {
	switch address, err := p.Relay(ctx); {
	case errors.Is(err, relay.ErrWrongToken):
		return fault(Broken, "doctor.relay.token", nil, "relay", address)
	case err != nil:
		return fault(Broken, "doctor.relay.down", err)
	case address == "":
		return fault(Limited, "doctor.relay.none", nil)
	default:
		return works("doctor.relay.works", "relay", address)
	}
}

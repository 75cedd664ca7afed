package input

import (
	"context"

	"porthole/pipeline/portal"
	"porthole/pipeline/wayland"
)

func systemBackend() backend {
	if !wayland.InSession() {
		return backend{open: openXTest, watch: watchX11}
	}
	lost := make(chan error, 1)
	return backend{
		open:   func(context.Context) (injector, error) { return openWayland(lost) },
		watch:  func(ctx context.Context, o observer) error { return watchWayland(ctx, o, lost) },
		arming: portal.Control.Forgive,
	}
}

// watchWayland sees only the loss of the desktop or of an injector: Wayland shows no program the owner's input.
func watchWayland(ctx context.Context, o observer, lost <-chan error) error {
	conn, err := wayland.Dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	o.watching()
	select {
	case err := <-lost:
		return err
	case <-conn.Done():
		return conn.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

package tray

import "context"

// Shown reports whether this desktop would show the icon.
func Shown(ctx context.Context) bool {
	desktop, err := openDesktop()
	if err != nil {
		return false
	}
	defer desktop.close()
	return desktop.hasTray(ctx)
}

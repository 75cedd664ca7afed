// Package login starts Porthole when its owner logs in, if they ask for that. The system's own
// entry is the only record, so the owner can also remove it in the system's settings.
package login

import (
	"fmt"
	"os"
)

// Enabled reports whether this very program starts at login. An entry for a place that it has been moved from does not count.
func Enabled() bool {
	program, err := os.Executable()
	return err == nil && starts(program)
}

// Set makes this very program start at login, or not.
func Set(on bool) error {
	program, err := os.Executable()
	if !on {
		err = remove()
	} else if err == nil {
		err = add(program)
	}
	if err != nil {
		return fmt.Errorf("cannot change what starts at login: %w", err)
	}
	return nil
}

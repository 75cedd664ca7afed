package login

import (
	"errors"

	"golang.org/x/sys/windows/registry"
)

const runKey, valueName = `Software\Microsoft\Windows\CurrentVersion\Run`, "Porthole"

func withKey(use func(registry.Key) error) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return use(key)
}

// Enabled reports whether Porthole starts at login.
func Enabled() bool {
	return withKey(func(key registry.Key) error {
		_, _, err := key.GetValue(valueName, nil)
		return err
	}) == nil
}

func add(program string) error {
	return withKey(func(key registry.Key) error { return key.SetStringValue(valueName, `"`+program+`"`) })
}

func remove() error {
	err := withKey(func(key registry.Key) error { return key.DeleteValue(valueName) })
	if errors.Is(err, registry.ErrNotExist) {
		return nil
	}
	return err
}

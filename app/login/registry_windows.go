package login

import (
	"errors"

	"golang.org/x/sys/windows/registry"
)

const (
	runKey = `Software\Microsoft\Windows\CurrentVersion\Run`
	// approvalKey is where Task Manager and Settings disable an entry without removing it: by an odd first byte.
	approvalKey = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run`
	valueName   = "Porthole"
)

func withKey(path string, use func(registry.Key) error) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return use(key)
}

// Enabled reports whether Porthole starts at login.
func Enabled() bool {
	var approval []byte
	_ = withKey(approvalKey, func(key registry.Key) (err error) { // most entries have none
		approval, _, err = key.GetBinaryValue(valueName)
		return err
	})
	return (len(approval) == 0 || approval[0]&1 == 0) && withKey(runKey, func(key registry.Key) error {
		_, _, err := key.GetValue(valueName, nil)
		return err
	}) == nil
}

func add(program string) error {
	return errors.Join(removeFrom(approvalKey), withKey(runKey, func(key registry.Key) error { return key.SetStringValue(valueName, `"`+program+`"`) }))
}

func remove() error { return removeFrom(runKey) }

func removeFrom(path string) error {
	err := withKey(path, func(key registry.Key) error { return key.DeleteValue(valueName) })
	if errors.Is(err, registry.ErrNotExist) {
		return nil
	}
	return err
}

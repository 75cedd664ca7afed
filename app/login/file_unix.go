//go:build unix

package login

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

func starts(program string) bool {
	path, _ := entryPath()
	text, err := os.ReadFile(path)
	return err == nil && strings.Contains(string(text), quote(program)) && !switchedOff.Match(text)
}

func add(program string) error {
	path, err := entryPath()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, strings.NewReader(entry(program)))
}

func remove() error {
	path, err := entryPath()
	if err == nil {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

package config

import (
	"bytes"
	"crypto/rand"
	"os"

	"github.com/natefinch/atomic"
)

// The reserve is disk space that Porthole holds for itself. Without it a full disk would lose an emergency
// stop or a revocation at the next restart, and keep Porthole from starting at all.
const (
	reserveFile = "reserve"
	reserveSize = 256 << 10
)

// write replaces a file atomically, with the reserve's space if there is no other.
func (f Folder) write(name string, text []byte) error {
	defer f.refillReserve()
	err := atomic.WriteFile(f.Path(name), bytes.NewReader(text))
	if err != nil && os.Remove(f.Path(reserveFile)) == nil {
		err = atomic.WriteFile(f.Path(name), bytes.NewReader(text))
	}
	return err
}

func (f Folder) refillReserve() {
	if info, err := os.Stat(f.Path(reserveFile)); err == nil && info.Size() == reserveSize {
		return
	}
	noise := make([]byte, reserveSize) // zeros would take no room on a disk that compresses
	rand.Read(noise)
	_ = os.WriteFile(f.Path(reserveFile), noise, 0o600) // As much as fits is of use.
}

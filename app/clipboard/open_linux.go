package clipboard

import "os"

// Open opens the clipboard of this login session.
func Open() (Backend, error) { return OpenX11(os.Getenv("DISPLAY")) }

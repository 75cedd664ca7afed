package sound

import (
	"context"
	"errors"
)

// Record is macOS's Recorder.
func Record(context.Context, func(samples []int16)) error {
	return errors.New("a Mac's sound cannot be shared")
}

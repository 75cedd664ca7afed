//go:build !linux

package doctor

import (
	"context"
	"runtime"
)

func systemChecks() []check {
	return []check{{"capture", func(context.Context) Finding { return takePicture(runtime.GOOS, "doctor.capture.none") }}}
}

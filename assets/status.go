package assets

import (
	"embed"
	"io/fs"
)

//go:embed status
var statusFiles embed.FS

// Status is the status page, with index.html at its root.
var Status, _ = fs.Sub(statusFiles, "status")

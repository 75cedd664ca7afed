// Package assets holds the pages, icons and messages that are built into the programs.
package assets

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed viewer messages/viewer.*.json
var viewerFiles embed.FS

// Viewer is the viewer's page, with index.html at its root and its words under messages/.
var Viewer fs.FS = viewerFS{}

type viewerFS struct{}

func (viewerFS) Open(name string) (fs.File, error) {
	switch {
	case name == ".":
		name = "viewer"
	case !strings.HasPrefix(name, "messages/"):
		name = "viewer/" + name
	}
	return viewerFiles.Open(name)
}

package assets

import "embed"

// Icons holds icons/NAME.svg for pages and icons/NAME.png for the tray: one NAME for each phase
// of the agent, and input-on and input-off for the injection indicator.
//
//go:embed icons/*.svg icons/*.png
var Icons embed.FS

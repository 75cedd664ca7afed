package assets

import "embed"

// HostMessages holds messages/host.LANGUAGE.json: every sentence in the tray, the notifications and the status page.
//
//go:embed messages/host.*.json
var HostMessages embed.FS

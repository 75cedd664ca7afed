package assets

import _ "embed"

// HostMessages is a JSON object of every sentence in the tray, the notifications and the status page.
//
//go:embed messages/host.en.json
var HostMessages []byte

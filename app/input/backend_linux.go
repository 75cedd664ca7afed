package input

func systemBackend() backend { return backend{open: openXTest, watch: watchX11} }

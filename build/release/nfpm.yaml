# build/package runs nfpm in the folder that it has filled. The codecs are linked in, since each distribution names libvpx differently.
name: porthole
arch: amd64
version: ${VERSION}
section: net
maintainer: Porthole
description: |
  Remote desktop for any browser, end-to-end encrypted
  Porthole sits in the system tray and gives you a link. Whoever opens it, and is let in,
  sees the screen and can be given control.
umask: 0o022
contents:
  - {src: porthole, dst: /usr/bin/porthole}
  - {src: porthole.desktop, dst: /usr/share/applications/porthole.desktop}
  - {src: porthole.svg, dst: /usr/share/icons/hicolor/scalable/apps/porthole.svg}
  - {src: README.md, dst: /usr/share/doc/porthole/README.md}
  - {src: NOTICES.txt, dst: /usr/share/doc/porthole/NOTICES.txt}
  - {src: docs, dst: /usr/share/doc/porthole/docs, type: tree}
recommends: [ca-certificates]
overrides:
  deb:
    depends: ["libc6 (>= ${GLIBC})", xdg-utils]
  rpm:
    depends: ["libc.so.6(GLIBC_${GLIBC})(64bit)", xdg-utils]

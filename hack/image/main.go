// Command image packs bin/manager into the operator's image, without a container engine.
//
//	go run ./hack/image [--binary FILE] [--tag NAME] [--output FILE]
//
// The result is a tarball for `docker load` or `ctr images import`. The same binary gives the same bytes.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/argofleet/argofleet/hack/image/scratch"
)

func main() {
	log.SetFlags(0)
	binary := flag.String("binary", "bin/manager", "The manager, built for Linux with CGO_ENABLED=0.")
	tag := flag.String("tag", scratch.DevelopmentTag, "The image's name and tag.")
	output := flag.String("output", "bin/image.tar", "The tarball to write.")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("image: %q is not a flag; see --help", flag.Arg(0))
	}
	image, err := scratch.Operator(*binary)
	if err == nil {
		err = image.Write(*output, *tag)
	}
	if err != nil {
		log.Fatal("image: ", err)
	}
	fmt.Printf("%s holds %s for linux/%s\n", *output, *tag, image.Architecture)
}

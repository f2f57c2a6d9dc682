package packaging

import (
	"encoding/json"
	"errors"
	"strings"

	helm "helm.sh/helm/v3/pkg/chart"

	"github.com/argofleet/argofleet/hack/scratch"
)

// addChart puts config/default's objects beside config/chart, whose templates lay the values over them.
func (b *builder) addChart() error {
	files, err := ReadFiles(b.path("chart"))
	if err != nil {
		return err
	}
	metadata := helm.Metadata{
		APIVersion: helm.APIVersionV2, Type: "application", Name: product, Version: b.Version, AppVersion: b.tag(),
		Description: b.summary(), Home: homePage, Sources: []string{homePage}, Keywords: b.about.Spec.Keywords,
		KubeVersion: ">=" + b.about.Spec.MinKubeVersion + "-0", Icon: "data:image/svg+xml;base64," + b.icon,
		Maintainers: []*helm.Maintainer{{Name: maintainer, Email: b.Email}},
	}
	err = errors.Join(files.addYAML("Chart.yaml", metadata), files.addYAML("base/deployment.yaml", b.untrusting(b.operator)))
	for _, object := range b.fixed {
		err = errors.Join(err, files.addYAML("base/"+fileName(object), object))
	}
	if err != nil {
		return err
	}
	archive, err := scratch.Tgz(files.under(product))
	if err != nil {
		return err
	}
	b.Files[product+"-"+b.Version+".tgz"] = archive
	config, err := json.Marshal(metadata)
	b.Artifacts = append(b.Artifacts, Artifact{Name: b.Registry + "/charts/" + product + ":" + b.Version, Artifact: newChartArtifact(config, archive)})
	return err
}

func fileName(object object) string {
	return object.GetName() + "." + strings.ToLower(object.GetKind()) + ".yaml"
}

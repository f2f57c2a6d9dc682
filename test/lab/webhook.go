package lab

import "fmt"

const (
	webhookFile   = "token-webhook.kubeconfig"
	webhookFormat = `apiVersion: v1
kind: Config
current-context: webhook
contexts: [{name: webhook, context: {cluster: webhook}}]
clusters: [{name: webhook, cluster: {server: %q}}]
`
)

// useTokenWebhook has the API server ask url about every token that it does not know.
func (c *Cluster) useTokenWebhook(url string) error {
	if url == "" {
		return nil
	}
	c.webhookFlags = []string{
		"--authentication-token-webhook-config-file=" + c.path(webhookFile),
		"--authentication-token-webhook-version=v1",
		"--authentication-token-webhook-cache-ttl=0s",
	}
	return writeFiles(c.dir, map[string]string{webhookFile: fmt.Sprintf(webhookFormat, url)})
}

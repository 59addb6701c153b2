/* What a kubeconfig says about the AWS account behind its cluster. */
#ifndef RFTOP_KUBE_AWS_HINTS_H
#define RFTOP_KUBE_AWS_HINTS_H

#include "kube/client.h"

/* The AWS region that the kubeconfig's credential plugin or EKS address names, for the caller to free; or NULL. */
char *kube_aws_region(const struct kube *kube);
/* A variable that the kubeconfig sets for its credential plugin, such as AWS_PROFILE; or NULL. */
const char *kube_plugin_env(const struct kube *kube, const char *name);

#endif

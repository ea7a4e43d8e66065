import type { Plugin } from "esbuild";

/**
 * Leaves out the parts of the AWS SDK that sign in from a profile, about 100 kB. The SDK loads them only when
 * the environment holds no credentials, and Lambda puts its role's there.
 */
export const roleCredentialsOnly: Plugin = {
  name: "role-credentials-only",
  setup(build) {
    const defaultChains = /[\\/]@aws-sdk[\\/](credential-provider-node|token-providers)[\\/]/;
    const filter =
      /^@aws-sdk\/(credential-provider-(ini|sso|process|web-identity)|nested-clients\/sso-oidc)$/;
    build.onResolve({ filter }, ({ kind, importer }) =>
      kind === "dynamic-import" && defaultChains.test(importer) ? { external: true } : undefined,
    );
  },
};

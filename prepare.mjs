import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const { npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_: gitUrl } = process.env;
const isGlobal = npm_config_global === 'true';

// npm would report success, and leave a link to a temporary clone that it has deleted.
if (isGlobal && gitUrl && npm_config_install_links !== 'true') {
  console.error('To install a git URL globally, npm needs one more flag: npm install -g --install-links <url>');
  process.exit(1);
}

// A global install brings no compiler. Installing one runs this script again, which then builds.
const lacksTools = isGlobal && !existsSync('node_modules/typescript');
execSync(lacksTools ? 'npm ci --global=false --prefix . --include=dev' : 'npm run build', { stdio: 'inherit' });

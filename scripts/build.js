// @ts-check
// Builds `dist/` afresh. It installs nothing, because npm runs it as the last step of an install.
import { build } from './checkout.js';

build();

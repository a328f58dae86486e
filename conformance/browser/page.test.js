// Runs every topic in one process. They share a registry, so each test changes only subjects of its own.

import "./topics/views.js";
import "./topics/navigation.js";
import "./topics/search.js";
import "./topics/new.js";
import "./topics/editing.js";
import "./topics/advice.js";
import "./topics/concurrent.js";
import "./topics/refusals.js";
import "./topics/references.js";
import "./topics/settings.js";
import "./topics/configuring.js";
import "./topics/overview.js";
import "./topics/breaking.js";
import "./topics/history.js";
import "./topics/grants.js";

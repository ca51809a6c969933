import type { Rule } from "../question";
import * as controllers from "./controllers";
import * as declaration from "./declaration";
import * as deployment from "./deployment";
import * as drift from "./drift";
import * as harmless from "./harmless";
import * as release from "./release";
import * as targeting from "./targeting";

/** The first rule that answers decides. A rule that costs requests comes after those that could spare them. */
export const RULES: Rule[] = [
  harmless.ignoreChanges,
  harmless.bookkeeping,
  harmless.sameMeaning,
  declaration.declarationChanged,
  release.lostPatch,
  release.patchedField,
  harmless.action,
  harmless.counter,
  controllers.knownController,
  controllers.writtenBack,
  controllers.ownController,
  controllers.invitedController,
  controllers.addedMetadata,
  declaration.otherResource,
  targeting.autoscaler,
  release.unfinishedRevision,
  deployment.serverAssigned,
  deployment.deployToolsMark,
  deployment.admitted,
  deployment.admissionPlugin,
  deployment.admittedBefore,
  deployment.pruned,
  release.releaseHook,
  deployment.dryRun,
  targeting.targeted,
  declaration.notDeployed,
  harmless.ignoreRule,
  controllers.clusterController,
  targeting.unreadAutoscalers,
  drift.byPerson,
  drift.byDeployTool,
  drift.byController,
  drift.byScript,
  drift.byUnknown,
  drift.byNobody,
];

package offramp.linked;

import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import org.cloudbus.cloudsim.core.SimEvent;

/** An orchestrator that only answers questions, and has no events of its own. */
public abstract class PassiveOrchestrator extends EdgeOrchestrator {
  protected PassiveOrchestrator() {
    super("", "");
  }

  @Override
  public void initialize() {}

  @Override
  public void startEntity() {}

  @Override
  public void processEvent(SimEvent event) {}

  @Override
  public void shutdownEntity() {}
}

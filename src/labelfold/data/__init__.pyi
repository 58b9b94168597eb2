from .dataset import Dataset as Dataset
from .load import load_dataset as load_dataset
from .read import read_dataset as read_dataset
from .tag_list import TagEntry as TagEntry
from .tag_list import TagList as TagList
from .tag_list import read_tag_list as read_tag_list
